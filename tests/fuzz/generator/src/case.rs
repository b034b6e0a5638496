//! A whole case.

use crate::features::Feature;
use crate::helper::CONTEXT;
use crate::state::Generator;
use crate::team::TEAM;
use crate::text::DEVICE;

impl Generator<'_> {
    /// A module with the case's helpers, and then the function that the kernel calls.
    pub fn case(mut self) -> String {
        self.scope.traces = true;
        let mut body = String::new();
        let mut types = vec![self.any_type(), self.any_type()];
        types.extend(self.family.featured_types(self.features));
        for ty in types {
            let value = self.leaf(&ty);
            body += &(self.bind(&value, &ty) + "\n");
        }
        let mut statements = 0;
        while self.fuel > 0 || (self.is_teamwork && statements < 5) {
            body += &if self.is_teamwork { self.team_statement() } else { self.statement() };
            body += "\n";
            statements += 1;
        }
        if self.has(Feature::Discriminants) {
            body += &self.comparison_of_enums();
        }
        body += &self.record_from(0);

        let (subject, more) =
            if self.is_teamwork { ("Teamwork", format!(", {TEAM}")) } else { ("Subject", String::new()) };
        format!(
            "pub mod case{} {{\nuse super::*;\n{}pub struct Case;\n{DEVICE}impl «{subject} for ¦»Case {{\n\
             «¦pub »fn run({CONTEXT}{more}) {{\n{body}}}\n}}\n}}\n",
            self.seed, self.items
        )
    }

    fn comparison_of_enums(&mut self) -> String {
        let ty = self.pick(&self.family.enums());
        let left = self.leaf(&ty);
        let right = self.build(&ty, Self::leaf);
        format!("({left} {} {right}).seen(t);\n", self.pick(&["<", "<=", ">", ">="]))
    }
}
