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
    get_or_insert_with { *a.get_or_insert_with(|| probe(log, 1, c) as u8) ^= 1; a }
    get_or_insert_default { *a.get_or_insert_default() ^= 1; a }
    insert { *a.insert(c) ^= 1; a }
    take_if { (a.take_if(|v| { *v ^= c; *v % 2 == 0 }), a) }
    inspect { a.inspect(|v| note(log, v)) }
    iter { a.iter().next() }
    iter_mut { for v in a.iter_mut() { *v ^= c; } a }
    unzip { a.zip(b).unzip() }
    transpose { a.map(|v| b.ok_or(v as i16)).transpose() }
    copied { a.as_mut().copied() }
    cloned { a.as_mut().cloned() }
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
    and { a.and(if x.b.bool { Ok(-1i8) } else { Err(2) }) }
    or { a.or(if x.b.bool { Ok(c) } else { Err(2u32) }) }
    or_else { a.or_else(|error| if probe(log, 1, error) % 2 == 0 { Ok(c) } else { Err(true) }) }
    is_ok_and { a.is_ok_and(|v| probe(log, 1, v) % 2 == 0) }
    is_err_and { a.is_err_and(|error| probe(log, 1, error) % 2 == 0) }
    as_ref { a.as_ref() }
    as_mut { match a.as_mut() { Ok(v) => *v = c, Err(error) => *error = 3 } a }
    map_or { a.map_or(probe(log, 1, c), |v| probe(log, 2, v)) }
    map_or_else { a.map_or_else(|error| probe(log, 1, error), |v| probe(log, 2, v)) }
    inspect { a.inspect(|v| note(log, v)) }
    inspect_err { a.inspect_err(|error| note(log, error)) }
    unwrap_or_default { a.unwrap_or_default() }
    unwrap_err { a.unwrap_err() }
    iter { a.iter().next() }
    iter_mut { for v in a.iter_mut() { *v ^= c; } a }
    copied { a.as_ref().copied() }
    cloned { a.as_ref().cloned() }
    copied { a.as_mut().copied().ok() }
    cloned { a.as_mut().cloned().ok() }
    transpose { a.map(|v| v.checked_sub(c)).transpose() }
    flatten { a.map(|v| v.checked_sub(c).ok_or(7)).flatten() }
    loops { for v in &mut a { *v ^= c; } for v in &a { note(log, v); } [a, Ok(c)].into_iter().flatten().min() }
}
