//! Any Rust name may be used, whatever it means in C++, CUDA or isokern.

use super::oracle::pairs;

same_as_rust! {
    #[over(0..3)]
    #[allow(non_snake_case)]
    fn names_of_cpp_and_cuda_are_free(new: i32) -> [i32; 4] {
        let (int, threadIdx, größe, r#type, __shared__) = (new + 1, new + 2, new + 3, new + 4, new + 5);
        let (NULL, _0, gr_e, r#fn) = (int * 2, threadIdx * 3, größe * 5, r#type * 7);
        let mut class = Template { this: NULL, operator: _0, 長さ: gr_e };
        class.delete(r#fn);
        [class.this, class.operator, class.長さ, main(__shared__) + sqrtf(größe)]
    }

    struct Template {
        this: i32,
        operator: i32,
        長さ: i32,
    }

    impl Template {
        fn delete(&mut self, auto: i32) {
            self.this -= auto;
        }
    }

    fn main(void: i32) -> i32 {
        void * 11
    }

    fn sqrtf(float: i32) -> i32 {
        float * 13
    }
}

same_as_rust! {
    #[over(pairs(0..3))]
    fn inner_names_shadow_outer_ones((x, y): (u32, u32)) -> (f32, [u32; 3]) {
        let before = triple(x);
        let triple = |x: u32| x + y;
        let mut sum = 0;
        for x in x..x + 2 {
            let x = x * 2;
            let y = {
                let y = y + x;
                y * y
            };
            sum += y;
        }
        let after = triple(x);
        let x = x as f32 + 0.5;
        (x, [before, after, sum + y])
    }

    fn triple(x: u32) -> u32 {
        3 * x
    }
}

same_as_rust! {
    #[over([0.0, 1.5, -2.0])]
    fn a_users_method_may_share_a_builtins_name(x: f32) -> [f32; 7] {
        let angle = Angle(x);
        let mapped = [angle, Angle(1.0)].map(Angle::sin);
        [angle.sin(), mapped[1], angle.abs().0, angle.min(4.0), angle.len(), angle.unwrap(), sin(x)]
    }

    #[derive(Clone, Copy)]
    struct Angle(f32);

    impl Angle {
        fn sin(self) -> f32 {
            self.0 + 100.0
        }

        fn abs(self) -> Self {
            Self(self.0 + 200.0)
        }

        fn min(self, other: f32) -> f32 {
            self.0 + other
        }

        fn len(&self) -> f32 {
            self.0 + 300.0
        }

        fn unwrap(self) -> f32 {
            self.0 + 400.0
        }
    }

    fn sin(x: f32) -> f32 {
        x + 500.0
    }
}

mod metric {
    #[isokern::prelude::device]
    pub fn scale(x: u32) -> u32 {
        100 * x
    }
}

mod imperial {
    #[isokern::prelude::device]
    pub fn scale(x: u32) -> u32 {
        12 * x
    }
}

#[test]
fn paths_and_renamed_imports_find_their_function() {
    use imperial::scale as inches;
    use metric::*;

    assert_kernel!(
        0..3,
        |x: u32| [100 * x, 12 * x, 12 * x, 100 * x],
        fn(x: u32) -> [u32; 4] { [scale(x), inches(x), imperial::scale(x), crate::language::names::metric::scale(x)] }
    );
}
