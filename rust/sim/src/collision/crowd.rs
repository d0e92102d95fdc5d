use super::{Bounds, Capsule};

/// A pawn, as an obstacle to the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occupant {
    pub capsule: Capsule,
    /// It blocks pawns whose mask shares a bit with this.
    pub layers: u32,
}

/// The pawns of one place during one tick, sorted along x so that neighbours are found quickly.
#[derive(Default)]
pub struct Crowd {
    occupants: Vec<Occupant>,
    /// Each occupant's x as the tick began, and its index.
    order: Vec<(f64, u32)>,
    /// Each occupant's position in that.
    ranks: Vec<usize>,
    /// How far any occupant's side is from the x that it is sorted by, in metres.
    slack: f64,
}

impl Crowd {
    pub fn rebuild(&mut self, occupants: impl Iterator<Item = Occupant>) {
        self.occupants.clear();
        self.occupants.extend(occupants);
        // The last tick's order is nearly right, which makes the sort quick.
        if self.order.len() != self.occupants.len() {
            self.order.clear();
            self.order.extend((0..self.occupants.len() as u32).map(|index| (0.0, index)));
        }
        self.order.iter_mut().for_each(|(x, index)| *x = self.occupants[*index as usize].capsule.base.x);
        self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.ranks.resize(self.order.len(), 0);
        self.order.iter().enumerate().for_each(|(rank, &(_, index))| self.ranks[index as usize] = rank);
        self.slack = self.occupants.iter().map(|occupant| occupant.capsule.radius).fold(0.0, f64::max);
    }

    /// Records that the occupant at `index` has taken its step. An index past the end is ignored.
    pub fn update(&mut self, index: usize, occupant: Occupant) {
        if let Some(slot) = self.occupants.get_mut(index) {
            *slot = occupant;
            let (sorted_x, _) = self.order[self.ranks[index]];
            self.slack = self.slack.max((occupant.capsule.base.x - sorted_x).abs() + occupant.capsule.radius);
        }
    }

    /// Each occupant whose bounds meet `region`, with its index, apart from the one at `own_index`.
    #[inline]
    pub fn within(&self, region: Bounds, own_index: Option<u32>) -> impl Iterator<Item = (u32, &Occupant)> {
        let is_before = |(x, _): &(f64, u32)| *x < region.min.x - self.slack;
        // A pawn asks about where it is, and a few steps from there are quicker than a search.
        let first = match own_index.and_then(|index| self.ranks.get(index as usize)) {
            Some(&rank) => self.order[..rank].iter().rposition(is_before).map_or(0, |before| before + 1),
            None => self.order.partition_point(is_before),
        };
        self.order[first..]
            .iter()
            .take_while(move |(x, _)| *x <= region.max.x + self.slack)
            .filter(move |(_, index)| Some(*index) != own_index)
            .map(|&(_, index)| (index, &self.occupants[index as usize]))
            .filter(move |(_, occupant)| occupant.capsule.bounds().intersects(&region))
    }
}
