//! `Option`, `Result`, `Ordering` and `?`.

use std::cmp::Ordering;

use super::oracle::pairs;

same_as_rust! {
    #[over(pairs(-2..5))]
    fn option_methods((a, b): (i32, i32)) -> ([i32; 22], [bool; 7]) {
        let (x, y) = ((a > 0).then_some(a), (b > 0).then(|| 12 / b));
        let mut slot = x;
        if let Some(value) = slot.as_mut() {
            *value += 10;
        }
        let replaced = slot.replace(b);
        let taken = slot.take();
        let values = [
            x.unwrap_or(-1),
            x.unwrap_or_else(|| b * b),
            x.map_or(b, |x| x * 2),
            x.map_or_else(|| -b, |x| x * 3),
            code(x.map(|x| x - b)),
            code(x.and_then(|x| y.map(|y| x * y))),
            code(x.filter(|&x| x > b)),
            code(x.and(y)),
            code(x.or(y)),
            code(x.or_else(|| y.filter(|&y| y > 4))),
            code(x.xor(y)),
            code(x.zip(y).map(|(x, y)| x - y)),
            code(x.map(|_| y).filter(|_| a != 2).flatten()),
            code(x.as_ref().copied()),
            code(replaced),
            code(taken),
            code(slot),
            *slot.get_or_insert(a),
            x.unwrap_or_default(),
            x.ok_or_else(|| b * 2).unwrap_or_else(|error| error),
            x.or(taken).unwrap(),
            y.or(taken).expect("one was just taken"),
        ];
        (values, [x.is_some(), y.is_none(), x.is_some_and(|x| x > b), x.is_none_or(|x| x > b), x == y, x < y, x != Some(2)])
    }

    fn code(option: Option<i32>) -> i32 {
        option.unwrap_or(-99)
    }
}

same_as_rust! {
    #[over(pairs(-2..5))]
    fn result_methods_and_question_marks((a, b): (i32, i32)) -> ([i32; 11], [bool; 2]) {
        let result = divide(a, b);
        let in_closure = |x: i32| Some(x.checked_rem(b)? + 1);
        let values = [
            code(result),
            code(result.map(|x| x + 1)),
            code(result.map_err(|_| Fault::Negative(7))),
            code(result.and_then(|x| divide(12, x))),
            result.unwrap_or(-1),
            result.unwrap_or_else(|fault| code(Err(fault))),
            result.ok().unwrap_or(-2),
            result.err().map_or(0, |fault| code(Err(fault))),
            code(sum_of_quotients(a, b)),
            in_closure(a).unwrap_or(-3),
            divide(b * b, 1).ok().unwrap(),
        ];
        (values, [result.is_ok(), result.is_err()])
    }

    #[derive(Clone, Copy)]
    enum Fault {
        Zero,
        Negative(i32),
    }

    fn divide(a: i32, b: i32) -> Result<i32, Fault> {
        if a < 0 {
            return Err(Fault::Negative(a));
        }
        a.checked_div(b).ok_or(Fault::Zero)
    }

    fn sum_of_quotients(a: i32, b: i32) -> Result<i32, Fault> {
        let mut sum = 0;
        for divisor in b..b + 2 {
            sum += divide(a + 1, divisor)? * divide(a, 1)?;
        }
        Ok(sum)
    }

    fn code(result: Result<i32, Fault>) -> i32 {
        match result {
            Ok(value) => value,
            Err(Fault::Zero) => -100,
            Err(Fault::Negative(value)) => 1000 * value,
        }
    }
}

same_as_rust! {
    #[over(pairs(0..4))]
    fn orderings((a, b): (u32, u32)) -> ([i8; 4], [bool; 7]) {
        let order = a.cmp(&b);
        let matched = match order {
            Ordering::Less => 1,
            Ordering::Equal => 2,
            Ordering::Greater => 3,
        };
        let by_parity = (a % 2).cmp(&(b % 2));
        (
            [matched, order.reverse() as i8, by_parity.then(order) as i8, by_parity.then_with(|| b.cmp(&a)) as i8],
            [order.is_lt(), order.is_le(), order.is_eq(), order.is_ne(), order.is_ge(), order.is_gt(), order == by_parity],
        )
    }
}
