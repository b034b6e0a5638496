//! Closures and functions as arguments.

use super::oracle::pairs;

same_as_rust! {
    #[over(pairs(-2..4))]
    fn closures_capture_by_reference_or_by_copy((a, b): (i32, i32)) -> [i32; 6] {
        let mut total = 0;
        let mut add = |x: i32| total += x * a;
        add(b);
        add(3);
        let mut source = a;
        let frozen = move |x: i32| x + source;
        source += 100;
        let mut counter = move || {
            source += 1;
            source
        };
        let counts = counter() + counter();
        let nested = |x: i32| {
            let inner = |y: i32| x * y + b;
            inner(2) + inner(a)
        };
        let swap_sum = |(x, y): (i32, i32), [z, _]: [i32; 2]| -> i32 { y - x + z };
        [total, frozen(b), counts, source, nested(5), swap_sum((a, b), [9, 0])]
    }
}

same_as_rust! {
    #[over(pairs(0..5))]
    fn helpers_take_closures_and_functions((a, b): (u32, u32)) -> ([u32; 6], f32) {
        let mut visited = 0;
        repeat(a, |i| visited = visited * 3 + i + b);
        let scale = |x| x * b + 1;
        let mut calls = 0;
        let mut count = |_| calls += 1;
        repeat(a, &mut count);
        repeat(b, &mut count);
        let results = [visited, twice(a, scale), twice(b, &scale), twice(a, square), once(|| a + b), calls];
        (results, twice(a as f32, |x| x * 0.5) + twice(b as f32, f32::sqrt))
    }

    fn repeat(times: u32, mut body: impl FnMut(u32)) {
        for i in 0..times {
            body(i);
        }
    }

    fn twice<T, F>(x: T, f: F) -> T
    where
        F: Fn(T) -> T,
    {
        f(f(x))
    }

    fn once(f: impl FnOnce() -> u32) -> u32 {
        f()
    }

    fn square(x: u32) -> u32 {
        x * x
    }
}
