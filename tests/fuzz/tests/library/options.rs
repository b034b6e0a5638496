//! The methods of `Option`, `Result` and `bool`.

on_both_sides!();

suite! {
    fn option(x, log) {
        let mut a = if x.a.bool { Some(x.a.u8) } else { None };
        let b = if x.b.bool { Some(x.b.u8) } else { None };
        let c = x.c.u8;
    }
    is_some { a.is_some() }
    is_none { a.is_none() }
    is_some_and { a.is_some_and(|v| probe(log, 1, v) % 2 == 0) }
    is_none_or { a.is_none_or(|v| probe(log, 1, v) % 2 == 0) }
    as_ref { a.as_ref() }
    as_mut { if let Some(v) = a.as_mut() { *v = c; } a }
    unwrap { a.unwrap() }
    success { a.expect("there is a value") }
    unwrap_or { a.unwrap_or(c) }
    unwrap_or_else { a.unwrap_or_else(|| probe(log, 1, c) as u8) }
    unwrap_or_default { a.unwrap_or_default() }
    map { a.map(|v| probe(log, 1, v)) }
    map_or { a.map_or(probe(log, 1, c), |v| probe(log, 2, v)) }
    map_or_else { a.map_or_else(|| probe(log, 1, c), |v| probe(log, 2, v)) }
    and { a.and(b) }
    and_then { a.and_then(|v| (probe(log, 1, v) % 3).checked_sub(1)) }
    filter { a.filter(|v| probe(log, 1, v) % 2 == 0) }
    or { a.or(b) }
    or_else { a.or_else(|| { note(log, c); b }) }
    xor { a.xor(b) }
    zip { a.zip(b) }
    ok_or { a.ok_or(c) }
    ok_or_else { a.ok_or_else(|| probe(log, 1, c)) }
    take { (a.take(), a) }
    replace { (a.replace(c), a) }
    get_or_insert { *a.get_or_insert(c) ^= 1; a }
    copied { a.as_ref().copied() }
    cloned { a.as_ref().cloned() }
    flatten { x.c.bool.then_some(a).flatten() }
    then { x.a.bool.then(|| probe(log, 1, c)) }
    then_some { x.a.bool.then_some(probe(log, 1, c)) }
    loops { for v in &mut a { *v ^= c; } for v in &a { note(log, v); } for v in b { note(log, v); } }
    as_an_iterator { (x.low..x.high).chain(a).zip(b).last() }
}

suite! {
    fn result(x, log) {
        let mut a = if x.a.bool { Ok(x.a.u8) } else { Err(x.a.i16) };
        let c = x.c.u8;
    }
    is_ok { a.is_ok() }
    is_err { a.is_err() }
    ok { a.ok() }
    err { a.err() }
    unwrap { a.unwrap() }
    success { a.expect("there is a value") }
    unwrap_or { a.unwrap_or(c) }
    unwrap_or_else { a.unwrap_or_else(|error| probe(log, 1, error) as u8) }
    map { a.map(|v| probe(log, 1, v)) }
    map_err { a.map_err(|error| probe(log, 1, error)) }
    and_then { a.and_then(|v| if probe(log, 1, v) % 2 == 0 { Ok(c) } else { Err(-1) }) }
    loops { for v in &mut a { *v ^= c; } for v in &a { note(log, v); } [a, Ok(c)].into_iter().flatten().min() }
}
