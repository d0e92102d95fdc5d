use std::time::Instant;

const WARM_UP_TICKS: usize = 60;
const ROUNDS: usize = 7;

/// For each contender, the seconds that one call takes: the median over rounds of `ticks` calls. The contenders take
/// turns, so that a busy moment on the machine falls on them alike.
pub fn race<const N: usize>(ticks: usize, mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut time = |ticks: usize| {
        contenders.each_mut().map(|tick| {
            let start = Instant::now();
            (0..ticks).for_each(|_| tick());
            start.elapsed().as_secs_f64() / ticks as f64
        })
    };
    time(WARM_UP_TICKS);
    let rounds: Vec<_> = (0..ROUNDS).map(|_| time(ticks)).collect();
    std::array::from_fn(|index| {
        let mut seconds: Vec<_> = rounds.iter().map(|round| round[index]).collect();
        seconds.sort_by(f64::total_cmp);
        seconds[ROUNDS / 2]
    })
}

/// How often a race calls each contender.
pub fn calls(ticks: usize) -> usize {
    WARM_UP_TICKS + ROUNDS * ticks
}

pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
