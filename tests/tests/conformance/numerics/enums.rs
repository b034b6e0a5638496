//! `Option` and enums with fields, in buffers and as parameters.

use std::fmt::Debug;

use isokern::prelude::*;
use isokern::{AnyBits, Fields, Result, for_each, map};

use super::{device, stream, upload};

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Point {
    layer: u8,
    place: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[repr(align(32))]
struct Wide(u16);

#[derive(Clone, Copy, Debug, PartialEq, Data)]
enum Solid {
    Nothing,
    Ball { radius: f64, centre: Point },
    Brick(u8, [f32; 3]),
    Grain(i16),
}

#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[repr(C, u16)]
enum Numbered {
    High(u64) = 200,
    Low { first: u8, second: f32 } = 0,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Holder {
    flag: bool,
    solid: Solid,
    count: Option<u16>,
}

const POINT: Point = Point { layer: 3, place: [0.5, -2.0] };
const SOLIDS: [Solid; 4] = [
    Solid::Brick(7, [1.0, 2.0, 3.0]),
    Solid::Nothing,
    Solid::Ball { radius: 2.0, centre: POINT },
    Solid::Grain(-4),
];

#[device]
fn next_solid(solid: Solid) -> Solid {
    match solid {
        Solid::Nothing => Solid::Grain(9),
        Solid::Ball { radius, centre } => {
            Solid::Brick(centre.layer, [radius as f32, centre.place[0], centre.place[1]])
        }
        Solid::Brick(layer, [x, y, z]) => {
            Solid::Ball { radius: x as f64, centre: Point { layer, place: [y, z] } }
        }
        Solid::Grain(size) if size < 0 => Solid::Nothing,
        other => other,
    }
}

#[kernel]
fn flip<T: AnyBits>(t: Thread, given: Option<T>, by_reference: &Option<T>, items: &[Scatter<Option<T>>]) {
    for at in t.stride(items.len()) {
        items[at].set(match items[at].get() {
            None if at % 2 == 0 => given,
            None => by_reference.and_then(|it| Some(it)),
            Some(_) => None,
        });
    }
}

fn check_option<T: AnyBits + Debug + PartialEq>(first: T, second: T) -> Result<()> {
    let stream = stream();
    assert_eq!(stream.download(&device().zeros::<Option<T>>(2)?)?, [None, None]);
    let mut items = upload([None, None, Some(first)]);
    launch!(stream, flip<T>, Grid::auto(), (Some(first), &Some(second), &mut items))?;
    assert_eq!(stream.download(&items)?, [Some(first), Some(second), None]);
    Ok(())
}

#[test]
fn options_of_each_size_and_alignment_cross_both_ways() -> Result<()> {
    check_option(1u8, 255)?;
    check_option(-1.5f32, 0.0)?;
    check_option(u64::MAX, 0)?;
    check_option((1u8, 2u32, 3u8), (4, 5, 6))?;
    check_option(POINT, Point { layer: 0, ..POINT })?;
    check_option(Wide(1), Wide(2))?;
    check_option(glam::Vec4::X, glam::Vec4::W)
}

#[test]
fn variants_replace_each_other_in_place() -> Result<()> {
    let stream = stream();
    let mut expected = SOLIDS;
    let mut solids = upload(SOLIDS);
    for _ in 0..3 {
        for_each!(stream, |solid: &mut Solid| *solid = next_solid(*solid), (&mut solids))?;
        expected = expected.map(next_solid);
        assert_eq!(stream.download(&solids)?, expected);
    }
    assert_eq!(stream.download(&device().zeros::<Solid>(1)?)?, [Solid::Nothing]);
    Ok(())
}

#[test]
fn a_field_changes_through_a_reference_and_constants_compare() -> Result<()> {
    let stream = stream();
    let mut holders = upload(SOLIDS.map(|solid| Holder { flag: false, solid, count: Some(1) }));
    let count = None::<u16>;
    let change = isokern::closure!(|at: usize, holder: &mut Holder| {
        holder.flag = matches!((SOLIDS[at], holder.solid), (Solid::Grain(a), Solid::Grain(b)) if a == b);
        match &mut holder.solid {
            Solid::Brick(_, sides) => sides[at + 1] *= 4.0,
            Solid::Ball { centre, .. } => centre.layer += holder.count.take().unwrap_or(0) as u8,
            Solid::Nothing => holder.count = count,
            Solid::Grain(_) => *holder.count.get_or_insert(5) += 1,
        }
    });
    isokern::closures::for_each(&stream, change, (0..4, &mut holders))?;
    let expected = [
        (false, Solid::Brick(7, [1.0, 8.0, 3.0]), Some(1)),
        (false, Solid::Nothing, None),
        (false, Solid::Ball { radius: 2.0, centre: Point { layer: 4, ..POINT } }, None),
        (true, Solid::Grain(-4), Some(2)),
    ];
    assert_eq!(
        stream.download(&holders)?,
        expected.map(|(flag, solid, count)| Holder { flag, solid, count })
    );
    Ok(())
}

#[test]
fn an_enum_keeps_its_own_numbers_and_representation() -> Result<()> {
    let (stream, items) =
        (stream(), upload([Numbered::High(5), Numbered::Low { first: 1, second: 2.0 }, Numbered::Next]));
    let found = map!(
        stream,
        |item: Numbered| match item {
            Numbered::High(value) => Numbered::Low { first: value as u8, second: 0.5 },
            Numbered::Low { .. } => Numbered::Next,
            Numbered::Next => Numbered::High(u64::MAX),
        },
        (&items)
    )?;
    let expected = [Numbered::Low { first: 5, second: 0.5 }, Numbered::Next, Numbered::High(u64::MAX)];
    assert_eq!(stream.download(&found)?, expected);
    assert_eq!(Fields::new().texts(&(expected[0], None::<u8>)), ["Low 5 0.5", "None"]);
    Ok(())
}
