//! The form of an import id, such as `{parent}:{number}[@{region}]`.

/// Groups of parts. An optional group is left out where one of its arguments is missing.
pub struct ImportId(Vec<(bool, Vec<Part>)>);

enum Part {
    Text(String),
    Argument(String),
}

impl ImportId {
    pub fn parse(form: &str) -> Result<Self, String> {
        let balanced = |text: &str, pair: [char; 2]| {
            let marks: Vec<_> = text.chars().filter(|next| pair.contains(next)).collect();
            marks
                .chunks(2)
                .all(|chunk| chunk == pair)
                .then_some(())
                .ok_or(format!("`{}` and `{}` must pair up", pair[0], pair[1]))
        };
        balanced(form, ['[', ']'])?;
        let group = |(at, group): (usize, &str)| {
            balanced(group, ['{', '}'])?;
            let part = |(at, part): (usize, &str)| {
                if at % 2 == 1 { Part::Argument(part.into()) } else { Part::Text(part.into()) }
            };
            Ok((at % 2 == 1, group.split(['{', '}']).enumerate().map(part).collect()))
        };
        form.split(['[', ']']).enumerate().map(group).collect::<Result<_, _>>().map(Self)
    }

    /// The id, or `None` if an argument that it needs is missing.
    pub fn fill(&self, text: impl Fn(&str) -> String, argument: impl Fn(&str) -> Option<String>) -> Option<String> {
        let part = |part: &Part| match part {
            Part::Text(literal) => Some(text(literal)),
            Part::Argument(name) => argument(name),
        };
        self.0
            .iter()
            .map(|(optional, parts)| parts.iter().map(part).collect::<Option<String>>().or(optional.then(String::new)))
            .collect()
    }
}
