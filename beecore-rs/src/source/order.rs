//! The order in which a line's bands are read, and what is prefetched meanwhile.
//!
//! Memory delivers a few long streams a fifth faster than many short ones. So the bands that a pass
//! takes together lie far apart, and each moves on through its own stretch of the line.

use super::{Layout, SPAN, Source, Span};
use crate::machine::prefetch;

/// Bands that a pass takes together. Fewer cost more stores, and more make too many streams.
pub const GROUP: usize = 5;
/// Bytes by which a prefetch leads an unbroken stream.
const LEAD: isize = 1024;

/// The numbers below `count`, in turns from `streams` stretches of them.
pub fn spread(count: usize, streams: usize) -> Vec<usize> {
    let stretch = count.div_ceil(streams);
    (0..stretch)
        .flat_map(|first| (first..count).step_by(stretch))
        .collect()
}

/// For each of `order`, the bytes from its row to what is prefetched with it: the row of the next
/// group, or less where that row follows at once.
pub fn distances_ahead(layout: &Layout, bands: &[usize], order: &[usize]) -> Vec<isize> {
    let ([by_line, by_sample, by_band], samples) = (layout.strides, layout.shape[1]);
    let count = order.len();
    let row = |turn: usize| {
        (turn / count) as isize * by_line + bands[order[turn % count]] as isize * by_band
    };
    let distance = |turn: usize| {
        let next = row(turn + GROUP) - row(turn);
        let unbroken = samples <= SPAN && next == samples as isize * by_sample;
        if unbroken { next.min(LEAD) } else { next }
    };
    (0..count).map(distance).collect()
}

/// Fetches a span a little at a time, while the one before is worked on.
pub struct Prefetcher<'a> {
    source: &'a Source<'a>,
    span: Span,
    /// Runs of neighbouring bytes: how many are left, their length, and how far the current is done.
    runs: usize,
    length: usize,
    done: usize,
}

impl Source<'_> {
    pub fn prefetcher(&self, span: Span) -> Prefetcher<'_> {
        let Layout { strides, kind, .. } = self.layout;
        let (runs, pitch) = if strides[1] == kind.size as isize {
            (self.bands.len(), 1)
        } else {
            (usize::from(self.by_pixel), self.pitch())
        };
        Prefetcher {
            source: self,
            span,
            runs,
            length: span.width * pitch * kind.size,
            done: 0,
        }
    }
}

impl Prefetcher<'_> {
    /// Fetches the next few cache lines, if any are left.
    #[inline(always)]
    pub fn advance(&mut self) {
        const STEP: usize = 512;
        let Self { source, span, .. } = *self;
        if self.runs > 0 {
            let start = source.place(span.line, span.start, source.bands[self.runs - 1]);
            prefetch(source.layout.bytes, start + self.done, STEP);
            self.done += STEP;
            if self.done >= self.length {
                (self.runs, self.done) = (self.runs - 1, 0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_band_has_one_turn() {
        assert_eq!(spread(8, 3), [0, 3, 6, 1, 4, 7, 2, 5]);
        for count in 1..40 {
            let mut order = spread(count, GROUP);
            order.sort_unstable();
            assert!(order.into_iter().eq(0..count));
        }
    }
}
