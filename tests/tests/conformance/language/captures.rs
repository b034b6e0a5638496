//! A closure captures the places that Rust's would, in the same ways.

#![allow(unused_assignments, reason = "a later change must not reach the closure")]

use super::oracle::arrays;

same_as_rust! {
    #[over(arrays::<6>().into_iter().take(20))]
    fn a_reference_may_move_on_while_its_target_is_captured(items: [i32; 6]) -> [i32; 6] {
        let mut rest = &items[..];
        let head = |index: usize| rest[index] + rest.len() as i32;
        rest = &rest[2..];

        let mut cursor = Cursor { rest, steps: 0 };
        let peek = || cursor.rest[0];
        let first = || {
            let Cursor { rest: seen, .. } = cursor;
            seen[1]
        };
        let (peeked, seen) = (peek(), first());
        let mut count = || {
            cursor.steps += cursor.rest[1];
            cursor.steps
        };
        cursor.rest = &items[..2];
        let counted = count() + count();

        let (mut a, mut b) = (1, 2);
        let mut target = &mut a;
        let mut add = |x: i32| *target += x;
        target = &mut b;
        add(items[0]);
        *target += 10;
        [head(1), rest[0], peeked + seen, counted + cursor.steps + cursor.rest[0], a, b]
    }

    struct Cursor<'a> {
        rest: &'a [i32],
        steps: i32,
    }
}

same_as_rust! {
    #[over(0..4)]
    fn a_closure_owns_what_it_consumes(n: i32) -> [i32; 5] {
        let mut token = Token(n);
        let spend = || {
            token.0 += 1;
            open(token)
        };
        token = Token(50);
        let spent = spend();

        let mut pair = (Token(n), 7);
        let half = || {
            pair.1 += 1;
            open(pair.0)
        };
        pair.0 = Token(90);
        [spent, open(token), half() + pair.1, open(pair.0), later(Token(n * 3))()]
    }

    struct Token(i32);

    fn open(token: Token) -> i32 {
        token.0
    }

    fn later(token: Token) -> impl FnOnce() -> i32 {
        || open(token)
    }
}

same_as_rust! {
    #[over(arrays::<4>().into_iter().take(10))]
    fn closures_nest_and_advance_what_they_capture(items: [i32; 4]) -> [i32; 4] {
        let mut rest = &items[..];
        let mut take = || {
            let first = rest[0];
            rest = &rest[1..];
            first
        };
        let taken = take() * 10 + take();
        let mut state = ((1, 2), 3);
        let mut outer = |x: i32| {
            let frozen = move || state.0.0 + x;
            let mut inner = || state.0.0 += state.0.1;
            inner();
            frozen()
        };
        state.1 = 30;
        let sum = outer(items[0]) + outer(items[1]);
        [taken, rest[0], sum, state.0.0 + state.1]
    }
}
