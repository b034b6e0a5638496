//! Structs, tuples, arrays and enums as values.

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(arrays::<4>())]
    fn structs_are_copied_updated_and_taken_apart([a, b, c, d]: [i32; 4]) -> [i32; 8] {
        let mut segment = Segment { from: Point::new(a, b), to: Point { x: c, y: d }, weight: Weight(2) };
        let before = segment;
        segment.to.x += 5;
        segment.from.shift(Point::UNIT).shift(before.to);
        let heavier = Segment { weight: Weight(segment.weight.0 * 3), ..segment };
        let Segment { from: Point { x, y: renamed }, weight: Weight(weight), .. } = heavier;
        let Segment { to, .. } = &mut segment;
        to.y = -to.y;
        [x, renamed, weight, before.to.x, before.from.y, segment.to.y, heavier.to.flipped().x, Nothing.answer()]
    }

    #[derive(Clone, Copy)]
    struct Point {
        x: i32,
        y: i32,
    }

    #[derive(Clone, Copy)]
    struct Weight(i32);

    #[derive(Clone, Copy)]
    struct Segment {
        from: Point,
        to: Point,
        weight: Weight,
    }

    struct Nothing;

    impl Point {
        const UNIT: Self = Self { x: 1, y: 1 };

        fn new(x: i32, y: i32) -> Self {
            Self { x, y }
        }

        fn shift(&mut self, Point { x, y }: Point) -> &mut Self {
            self.x += x;
            self.y += y;
            self
        }

        fn flipped(mut self) -> Self {
            (self.x, self.y) = (self.y, self.x);
            self
        }
    }

    impl Nothing {
        fn answer(&self) -> i32 {
            42
        }
    }
}

same_as_rust! {
    #[over(pairs(0..3))]
    fn tuples_and_arrays_nest((i, j): (usize, usize)) -> ([[u16; 3]; 3], (u8, (f64, bool)), [u16; 3], [bool; 4]) {
        let mut matrix = [[1_u16; 3]; 3];
        matrix[i][j] = 7;
        let copy = matrix;
        matrix[j] = [2, 3, copy[i][j]];
        let mut nested = (i as u8, (j as f64, false));
        nested.1.0 += 0.5;
        nested.1.1 = nested.0 > 1;
        let [first, rest @ ..] = matrix[1];
        let comparisons = [copy[0] == copy[1], (i, j) < (j, 1), [i, j] >= [1, 1], (i, [j, 0]) != (j, [i, 0])];
        (matrix, nested, [first, rest[1], spoil(copy[i]) + copy[i][0]], comparisons)
    }

    fn spoil(mut row: [u16; 3]) -> u16 {
        row[0] += 100;
        row[0]
    }
}

same_as_rust! {
    #[over(pairs(0..5))]
    fn enums_carry_their_fields((kind, size): (u8, u8)) -> ([f32; 2], [i32; 2], [bool; 4]) {
        let mut shape = Shape::new(kind, size);
        let before = shape.area();
        match &mut shape {
            Shape::Circle(radius) => *radius += 1.0,
            Shape::Box { height, .. } => *height *= 2,
            other => *other = Shape::Tagged(Level::High, Some(size)),
        }
        let level = if kind < 2 { Level::Low } else if size < 2 { Level::Middle } else { Level::High };
        let tests = [shape == Shape::new(size, kind), level == Level::Middle, level < Level::High, shape != Shape::Empty];
        ([before, shape.area()], [level as i32, level as u8 as i32], tests)
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    enum Level {
        Low = -2,
        Middle = 5,
        High,
    }

    #[derive(Clone, Copy, PartialEq)]
    enum Shape {
        Empty,
        Circle(f32),
        Box { width: u8, height: u64 },
        Tagged(Level, Option<u8>),
    }

    impl Shape {
        fn new(kind: u8, size: u8) -> Self {
            match kind {
                0 => Self::Empty,
                1 => Self::Circle(f32::from(size)),
                2 => Shape::Box { width: size, height: 3 },
                3 => Self::Tagged(Level::Low, Some(size)),
                _ => Self::Tagged(Level::Middle, None),
            }
        }

        fn area(&self) -> f32 {
            use Shape::{Circle, Empty};
            match *self {
                Empty | Self::Tagged(_, None) => 0.0,
                Circle(radius) => 3.0 * radius * radius,
                Self::Box { width, height } => f32::from(width) * height as f32,
                Self::Tagged(Level::Low, Some(size)) => -f32::from(size),
                Self::Tagged(_, Some(size)) => f32::from(size),
            }
        }
    }
}

same_as_rust! {
    #[over(pairs([(0, 1.0), (0, 2.0), (1, 0.0), (1, -0.0), (1, f32::NAN)]))]
    fn derived_comparisons_go_field_by_field((a, b): ((u8, f32), (u8, f32))) -> [bool; 6] {
        let (a, b) = (Key { major: a.0, minor: a.1 }, Key { major: b.0, minor: b.1 });
        [a == b, a != b, a < b, a <= b, a > b, a >= b]
    }

    #[derive(PartialEq, PartialOrd)]
    struct Key {
        major: u8,
        minor: f32,
    }
}

same_as_rust! {
    #[over(super::oracle::pairs(0..4))]
    fn derived_order_follows_the_discriminants((a, b): (usize, usize)) -> [bool; 4] {
        let levels = [Level::High(1), Level::Next, Level::Low(7), Level::Low(2)];
        let huge = [Huge::Top, Huge::Small];
        let order = levels[a].cmp(&levels[b]);
        [levels[a] < levels[b], order.is_gt(), levels[a].max(levels[b]) == levels[a], huge[a % 2] < huge[b % 2]]
    }

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    #[repr(i8)]
    enum Level {
        High(u32) = 3 * 3,
        Next,
        Low(u32) = -1,
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    #[repr(u64)]
    enum Huge {
        Top = u64::MAX,
        Small = 1,
    }
}

same_as_rust! {
    #[over(0..4)]
    fn the_question_mark_converts_errors(n: u8) -> u32 {
        match widened(n) {
            Ok(value) => value,
            Err(Fault(code)) => code + 1000,
        }
    }

    struct Fault(u32);

    impl From<u32> for Fault {
        fn from(code: u32) -> Self {
            Self(code * 2)
        }
    }

    fn odd(n: u8) -> Result<u32, u32> {
        let checked: Result<u8, u8> = if n % 2 == 1 { Ok(n) } else { Err(n) };
        Ok(u32::from(checked?))
    }

    fn widened(n: u8) -> Result<u32, Fault> {
        if n == 3 {
            Err(Fault(77))?;
        }
        Ok(odd(n)? + 1)
    }
}
