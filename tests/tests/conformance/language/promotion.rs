//! A borrowed constant outlives the function that borrows it.

const ROWS: [&[u32]; 3] = [&[1], &[2, 3], &[4, 5, 6]];
const NESTED: &[&[&[u32]]] = &[&[&[7, 8]], &ROWS];
const BASE: (u32, f32) = (3, 0.5);

same_as_rust! {
    #[over(0..3)]
    fn borrowed_expressions_last(n: usize) -> ([u32; 7], f32) {
        let masks = masks();
        let shapes = shapes();
        let picked = picked(n);
        let mut odd = odd();
        let weights = weights();
        let bound = bound();
        // Each of these calls has locals of its own, where the tables would have been.
        let truths = truths();
        let noise = churn(n as u32) + truths[n % 2] as u32;
        let Shape::Line(length) = shapes[n % 2] else { return ([0; 7], 0.0) };
        ([masks[n], length, *picked, *odd.nth(n).unwrap(), *bound, noise, *sized::<5>()], weights[n])
    }

    enum Shape {
        Line(u32),
        Dot,
    }

    fn masks() -> &'static [u32; 3] {
        &[1 << 4, !0 >> 30, (BASE.0 + 1) * Shape::COUNT % 5]
    }

    impl Shape {
        const COUNT: u32 = 2;
    }

    fn shapes() -> &'static [Shape] {
        &[Shape::Line(2 + 2), Shape::Line(9 / 2), Shape::Dot]
    }

    fn picked(n: usize) -> &'static u32 {
        &[10 + 1, 20 - 1, 3.9 as u32][(n + 1) % 3]
    }

    fn odd() -> std::slice::Iter<'static, u32> {
        [1, 1 + 2, 5].iter()
    }

    fn weights() -> &'static [f32] {
        &[1.0 / 6.0, -BASE.1, 2.0 * BASE.1]
    }

    fn truths() -> &'static [bool; 2] {
        &[Shape::COUNT > 1, 7 == 1]
    }

    fn bound() -> &'static u32 {
        &17
    }

    fn sized<const N: u32>() -> &'static u32 {
        &(N * 2)
    }

    fn churn(n: u32) -> u32 {
        [n; 16].iter().sum()
    }
}

same_as_rust! {
    #[over(0..3)]
    fn tables_of_references_last(n: usize) -> [u32; 4] {
        let rows = rows();
        let nested = through();
        let written = written();
        [rows[n][0], nested[1][n].len() as u32, nested[0][0][n % 2], written[n % 2][0]]
    }

    fn rows() -> &'static [&'static [u32]] {
        &ROWS
    }

    fn through() -> &'static [&'static [&'static [u32]]] {
        nested()
    }

    fn nested() -> &'static [&'static [&'static [u32]]] {
        NESTED
    }

    fn written() -> &'static [&'static [u32; 1]] {
        &[&[1 + 1], &[3]]
    }
}

same_as_rust! {
    #[over(0..3)]
    #[allow(const_item_mutation, clippy::toplevel_ref_arg)]
    fn a_constant_that_is_changed_is_a_copy(n: u32) -> [u32; 3] {
        let ref mut copy = BASE;
        copy.0 += n;
        let (ref kept, changed) = (1, &mut 2);
        *changed += n;
        [copy.0, BASE.0, *kept + *changed]
    }
}

same_as_rust! {
    #[over(1..3)]
    fn parts_of_borrowed_tables_last(n: usize) -> [u32; 3] {
        let (tail, head, own) = (tail(), head(n), own(n));
        [tail[n], head[n - 1], *own]
    }

    fn tail() -> &'static [u32] {
        &[1, 2, 3, 2 + 2][1..]
    }

    fn head(n: usize) -> &'static [u32] {
        &[5, 6, 7][..n]
    }

    struct Ring([u32; 2]);

    impl std::ops::Index<usize> for Ring {
        type Output = u32;

        fn index(&self, index: usize) -> &u32 {
            &self.0[index % 2]
        }
    }

    fn own(n: usize) -> &'static u32 {
        &Ring([8, 9])[n]
    }
}
