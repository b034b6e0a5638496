//! Code that NVRTC or NVIDIA's assembler would get wrong without the guards in the prelude. Only a real GPU shows it.

/// Pairs whose first number is the lowest, or near a limit.
fn dividends() -> impl Iterator<Item = (i32, i32)> {
    [i32::MIN, i32::MIN + 1, -5, 0, 7, i32::MAX].into_iter().flat_map(|x| [(x, 6), (x, -7)])
}

/// One kernel for each spelling, as the optimiser would merge them.
macro_rules! test_abs {
    ($($name:ident: |$x:ident| $abs:expr;)*) => {$(
        same_as_rust! {
            #[over(dividends())]
            fn $name(($x, divisor): (i32, i32)) -> (i32, i32, i64, f32, i32) {
                let abs: i32 = $abs;
                (abs % divisor, abs / divisor, abs as i64, abs as f32, if abs < 0 { divisor } else { 100 / divisor })
            }
        }
    )*};
}

test_abs! {
    the_lowest_abs_is_negative: |x| x.wrapping_abs();
    so_is_its_distance_from_zero: |x| x.abs_diff(0) as i32;
    so_is_the_greater_of_it_and_its_negative: |x| x.max(x.wrapping_neg());
    so_is_an_abs_by_subtracting_the_sign: |x| (x ^ (x >> 31)).wrapping_sub(x >> 31);
    so_is_an_abs_by_adding_the_sign: |x| x.wrapping_add(x >> 31) ^ (x >> 31);
    so_is_an_abs_by_a_product: |x| if x < 0 { x.wrapping_mul(-1) } else { x };
    so_is_an_abs_by_the_complement: |x| if x >= 0 { x } else { (!x).wrapping_add(1) };
    so_is_an_abs_without_a_signed_type: |x| (if x as u32 >> 31 == 1 { (x as u32).wrapping_neg() } else { x as u32 }) as i32;
}

/// Changes one field of an element at a variable index, and then copies the more strictly aligned whole.
macro_rules! test_copy {
    ($($name:ident: $element:ty = |$x:ident| $make:expr, $($field:tt).+;)*) => {$(
        same_as_rust! {
            #[over([(0, 1), (1, 20), (2, 40)])]
            fn $name((index, first): (usize, u8)) -> (u8, [$element; 3], f64) {
                let make = |$x: u8| -> $element { $make };
                let mut whole = (first, [make(first), make(first + 4), make(first + 8)], 0.5);
                whole.1[index]$(.$field)+ *= make(3)$(.$field)+;
                whole
            }
        }
    )*};
}

test_copy! {
    a_copy_holds_a_store_to_a_pair: (f32, f32) = |x| (x as f32, 2.0), 0;
    a_copy_holds_a_store_to_the_second_of_a_pair: (f32, f32) = |x| (2.0, x as f32), 1;
    a_copy_holds_a_store_to_a_triple: (f32, f32, f32) = |x| (x as f32, 2.0, 3.0), 0;
    a_copy_holds_a_store_to_narrow_fields: (u16, u16, u16) = |x| (x as u16, 2, 3), 0;
    a_copy_holds_a_store_to_a_nested_field: ((u32, u32), u32) = |x| ((x as u32, 2), 3), 0 . 0;
}

/// The same for an array of arrays, whose elements are not hidden from NVRTC.
macro_rules! test_nested_copy {
    ($($name:ident: $number:ty, $len:literal, $at:literal;)*) => {$(
        same_as_rust! {
            #[over([(0, 1), (1, 20), (2, 40)])]
            fn $name((index, first): (usize, u8)) -> (u8, [([$number; $len],); 3], [[$number; $len]; 3], f64) {
                let make = |x: u8| -> [$number; $len] { std::array::from_fn(|at| (x + at as u8) as $number) };
                let rows = [make(first), make(first + 4), make(first + 8)];
                let mut whole = (first, rows.map(|row| (row,)), rows, 0.5);
                whole.1[index].0[$at] *= 3 as $number;
                whole.2[index][$at] *= 5 as $number;
                whole
            }
        }
    )*};
}

test_nested_copy! {
    a_copy_holds_a_store_to_a_row_of_one: f32, 1, 0;
    a_copy_holds_a_store_to_a_row_of_two: f32, 2, 0;
    a_copy_holds_a_store_to_the_end_of_a_row_of_two: f32, 2, 1;
    a_copy_holds_a_store_to_a_row_of_three: f32, 3, 0;
    a_copy_holds_a_store_to_the_middle_of_a_row_of_three: u32, 3, 1;
    a_copy_holds_a_store_to_a_narrow_row: u16, 3, 0;
    a_copy_holds_a_store_to_the_end_of_a_narrow_row: u16, 5, 4;
}

same_as_rust! {
    #[over([(0, 0, 1), (0, 0, 20)])]
    fn a_copy_holds_stores_to_an_only_element((first, second, x): (usize, usize, u8)) -> (u8, [(f32, f32, f32); 1], f64) {
        let mut whole = (x, [(x as f32, 2.0, 5.0)], 0.5);
        whole.1[first].0 *= 3.0;
        let slice: &mut [(f32, f32, f32)] = &mut whole.1;
        slice[second].1 *= 7.0;
        slice[second].2 += 1.0;
        whole
    }
}
