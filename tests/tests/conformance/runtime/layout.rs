//! A struct reads the same on the device, wherever Rust has put its fields.

use std::mem::offset_of;

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload, zeros};

#[derive(Clone, Copy, Debug, PartialEq, Data)]
enum Side {
    Inner,
    Outer = 300,
}

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Reordered {
    small: u8,
    large: f64,
    side: Side,
    flag: bool,
    tuple: (u8, u32, i16),
    odd: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[repr(C)]
struct Padded(u8, u64, u16);

#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[repr(align(16))]
struct Wide([f32; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Nested {
    tag: u8,
    reordered: [Reordered; 2],
    wide: Wide,
    padded: Padded,
}

impl Nested {
    fn new(n: u8) -> Self {
        let reordered = [n, n + 1].map(|n| Reordered {
            small: n,
            large: f64::from(n) + 0.5,
            side: if n % 3 == 0 { Side::Inner } else { Side::Outer },
            flag: n % 2 == 1,
            tuple: (n + 2, u32::from(n) << 20, -i16::from(n)),
            odd: [n + 3, n + 4, n + 5],
        });
        let wide = Wide([0.0, 1.0, 2.0, 3.0].map(|x| x + f32::from(n)));
        Self { tag: n + 6, reordered, wide, padded: Padded(n + 7, u64::from(n) << 40, u16::from(n) + 256) }
    }
}

/// Reads every field by name and writes it to another, so a wrong offset cannot cancel out.
#[device]
fn mix(a: &Nested, b: &Nested) -> Nested {
    let (first, second) = (a.reordered[0], b.reordered[1]);
    let reordered = Reordered {
        small: first.odd[2],
        large: second.large + f64::from(first.tuple.1),
        side: if first.flag { Side::Outer } else { second.side },
        flag: matches!(first.side, Side::Outer),
        tuple: (first.small, u32::from(a.padded.2), second.tuple.2 - 1),
        odd: [a.tag, first.tuple.0, a.padded.0],
    };
    let wide = Wide([a.wide.0[3], b.wide.0[0], a.wide.0[1], first.large as f32]);
    Nested {
        tag: second.odd[0],
        reordered: [reordered, first],
        wide,
        padded: Padded(b.tag, a.padded.1 + 1, 9),
    }
}

#[test]
fn fields_are_found_in_buffers_values_and_constant_memory() -> Result<()> {
    struct Mix;
    #[kernel]
    impl Kernel for Mix {
        fn thread(
            t: Thread,
            input: &[Nested],
            _misaligning: u8,
            value: Nested,
            constant: &Nested,
            out: Out<[Nested; 2]>,
        ) {
            for (i, mixed) in t.own(out) {
                *mixed = [mix(&input[i], &value), mix(constant, &input[i])];
            }
        }
    }
    assert!(
        offset_of!(Reordered, small) > offset_of!(Reordered, large),
        "Rust no longer reorders this struct"
    );

    let (value, constant) = (Nested::new(100), Nested::new(201));
    let (stream, input, mut out) = (stream(), upload((0..40).map(Nested::new)), zeros(39));
    launch!(stream, Mix, Grid::auto(), (input.slice(1..)?, 0, value, &constant, &mut out))?;
    let expected: Vec<_> =
        (1..40).map(Nested::new).map(|item| [mix(&item, &value), mix(&constant, &item)]).collect();
    assert_eq!(stream.download(&out)?, expected);
    Ok(())
}
