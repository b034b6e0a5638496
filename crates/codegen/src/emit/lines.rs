//! `#line` marks, with which profilers and sanitizers show the Rust.

use isokern_ir::Location;

use crate::Mode;

/// The directive that puts the next line of C++ at a place in Rust; nothing unless the mode asks for it.
pub fn mark(mode: Mode, Location { file, position }: Location) -> String {
    if !mode.lines {
        return String::new();
    }
    // NVRTC copies the name into its assembly, where an escape does not survive and only ASCII is allowed.
    let plain = |c| match c {
        '\\' => '/',
        ' '..='~' if c != '"' => c,
        _ => '_',
    };
    format!("#line {} \"{}\"\n", position.line.max(1), file.chars().map(plain).collect::<String>())
}

#[cfg(test)]
mod tests {
    use isokern_ir::Position;

    use super::*;

    #[test]
    fn no_name_can_end_its_mark() {
        let location =
            Location { file: "a b\\\"\n#error é.rs\\", position: Position { line: 7, column: 1 } };
        assert_eq!(
            mark(Mode { lines: true, ..Mode::default() }, location),
            "#line 7 \"a b/__#error _.rs/\"\n"
        );
    }
}
