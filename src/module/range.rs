//! Versions, and constraints as ranges of them.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

impl Version {
    pub const MAX: Version = Version([u32::MAX; 3]);

    /// The version, and how many of its parts are written.
    pub fn parse(text: &str) -> Result<(Self, usize), String> {
        let release = text.trim().trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
        let parts: Option<Vec<u32>> =
            release.split('.').map(|part| part.parse().ok().filter(|it| *it < u32::MAX)).collect();
        let parts = parts
            .filter(|parts| parts.len() <= 3)
            .ok_or_else(|| format!("`{}` is not a version such as 5.31", text.trim()))?;
        Ok((Self(std::array::from_fn(|at| parts.get(at).copied().unwrap_or_default())), parts.len()))
    }

    /// The first version whose part at that position is higher.
    fn bumped(self, position: usize) -> Self {
        Self(std::array::from_fn(|at| if at > position { 0 } else { self.0[at] + u32::from(at == position) }))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, minor, 0] => write!(formatter, "{major}.{minor}"),
            [major, minor, patch] => write!(formatter, "{major}.{minor}.{patch}"),
        }
    }
}

/// From `low` up to but not including `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: Version,
    pub high: Version,
}

impl Range {
    pub const ALL: Range = Range { low: Version([0; 3]), high: Version::MAX };

    pub const fn from(low: Version) -> Self {
        Self { low, high: Version::MAX }
    }

    /// A constraint such as `>= 1.2, < 2`.
    pub fn parse(constraint: &str) -> Result<Self, String> {
        constraint.split(',').try_fold(Self::ALL, |range, term| {
            let term = term.trim();
            let (operator, version) = term.split_at(term.find(|next| !"<>=!~".contains(next)).unwrap_or(term.len()));
            let (version, parts) = Version::parse(version)?;
            Ok(range.intersect(match operator {
                "" | "=" => Self { low: version, high: version.bumped(2) },
                "!=" => Self::ALL,
                ">=" => Self::from(version),
                ">" => Self::from(version.bumped(2)),
                "<" => Self { high: version, ..Self::ALL },
                "<=" => Self { high: version.bumped(2), ..Self::ALL },
                "~>" => Self { low: version, high: version.bumped(parts.saturating_sub(2)) },
                _ => return Err(format!("`{operator}` is not an operator of version constraints")),
            }))
        })
    }

    /// All versions that start with these parts: `6` is every 6.x.
    pub fn series(text: &str) -> Result<Self, String> {
        Version::parse(text).map(|(version, parts)| Self { low: version, high: version.bumped(parts - 1) })
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn is_empty(self) -> bool {
        self.low >= self.high
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersect(other).is_empty()
    }

    /// Whether all of these versions are in `other`; `None` if only some are.
    pub fn within(self, other: Self) -> Option<bool> {
        if self.is_empty() {
            return None;
        }
        let all = self.intersect(other) == self;
        (all || !self.overlaps(other)).then_some(all)
    }
}
