//! Band sums and products over the usable pixels of a cube, from which Python makes the covariance.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::error::{Result, require};
use crate::source::{Prefetcher, SPAN, Source, Span};
use crate::tile::{BLOCK, LANES, Rows, Tile, load, store};

/// Partial sums: a fixed number, so that the result does not depend on the threads.
const PARTS: usize = 32;
/// With fewer spans, clearing and merging a part's sums would cost as much as a span or two.
const LEAST_SPANS: usize = 10;
/// Bands on the longer side of a block of products.
const SIDE: usize = 4;

/// Sums of `spectrum - shift`. Each span is summed in `f32`, and the spans in `f64`.
pub struct Moments {
    pub count: usize,
    pub sums: Vec<f64>,
    /// The sums with each pixel weighted by its target.
    pub weighted: Vec<f64>,
    /// The square blocks on and below the diagonal, as `place` lays them out.
    products: Vec<f64>,
}

/// Where the product of two bands is kept, for `column <= row`.
#[inline(always)]
fn place(row: usize, column: usize) -> usize {
    let block = row / SIDE;
    (block * (block + 1) / 2 * SIDE + column) * SIDE + row % SIDE
}

impl Moments {
    fn new(bands: usize) -> Self {
        let products = vec![0.0; place(bands.next_multiple_of(SIDE), 0)];
        Self {
            count: 0,
            sums: vec![0.0; bands],
            weighted: vec![0.0; bands],
            products,
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.count += other.count;
        for (sums, more) in [
            (&mut self.sums, other.sums),
            (&mut self.weighted, other.weighted),
            (&mut self.products, other.products),
        ] {
            sums.iter_mut()
                .zip(more)
                .for_each(|(sum, more)| *sum += more);
        }
        self
    }

    /// The symmetric (bands, bands) matrix of summed products.
    pub fn products(&self) -> Vec<f64> {
        let bands = self.sums.len();
        let mut whole = vec![0.0; bands * bands];
        for row in 0..bands {
            for column in 0..=row {
                let product = self.products[place(row, column)];
                (whole[row * bands + column], whole[column * bands + row]) = (product, product);
            }
        }
        whole
    }
}

/// `shift` should be near the mean, so that little cancels when the mean is taken out.
/// `targets` is (lines, samples).
pub fn moments(
    level: Level,
    source: &Source,
    shift: &[f32],
    targets: Option<&[f32]>,
) -> Result<Moments> {
    let bands = source.band_count();
    require(shift.len() == bands, "a shift for each band")?;
    let pixels = source.lines() * source.samples();
    require(
        targets.is_none_or(|targets| targets.len() == pixels),
        "a target for each pixel",
    )?;
    let spans: Vec<Span> = source.spans(SPAN).collect();
    let memory = || {
        (
            source.reader(),
            Tile::new(bands.next_multiple_of(SIDE), SPAN),
        )
    };
    let parts: Vec<Moments> = spans
        .par_chunks(spans.len().div_ceil(PARTS).max(LEAST_SPANS))
        .with_max_len(1)
        .map_init(memory, |(reader, tile), spans| {
            let (mut moments, mut starts) = (Moments::new(bands), Vec::new());
            for (number, &span) in spans.iter().enumerate() {
                let mut weights = [0.0; SPAN];
                if let Some(targets) = targets {
                    let first = span.line * source.samples() + span.start;
                    weights[..span.width].copy_from_slice(&targets[first..][..span.width]);
                }
                let next = source.prefetcher(*spans.get(number + 1).unwrap_or(&span));
                dispatch!(level, simd => {
                    let stored = source.whole_blocks(span, &mut starts);
                    if stored.is_none() {
                        source.read(simd, span, reader, tile);
                    }
                    centre(simd, stored, tile, span.width, shift, &weights, &mut moments);
                    add_products(simd, tile, span.width, &mut moments.products, next);
                });
            }
            moments
        })
        .collect();
    Ok(parts
        .into_iter()
        .reduce(Moments::merge)
        .unwrap_or(Moments::new(bands)))
}

/// Takes off the shift, zeroes unusable pixels and the padding, and adds up what is left. The
/// values are `stored`, or else in the tile.
#[simd]
fn centre<S: Simd>(
    simd: S,
    stored: Option<Rows>,
    tile: &mut Tile,
    width: usize,
    shift: &[f32],
    weights: &[f32; SPAN],
    moments: &mut Moments,
) {
    let padded = width.next_multiple_of(BLOCK);
    let mut sums = Vec::with_capacity(shift.len());
    for (band, &shift) in shift.iter().enumerate() {
        let row = &mut tile.row_mut(band)[..padded];
        row[width..].fill(shift);
        let from = stored.map(|rows| &rows.values[rows.starts[band]..][..padded]);
        sums.push(shift_and_sum(simd, from, row, shift, weights));
    }
    moments.count += width;
    // Few spans hold an unusable pixel, and it shows in their sums.
    if !sums.iter().all(|[sum, _]| sum.is_finite()) {
        moments.count -= clear_unusable(tile, shift.len(), width);
        for (band, sums) in sums.iter_mut().enumerate() {
            *sums = shift_and_sum(simd, None, &mut tile.row_mut(band)[..padded], 0.0, weights);
        }
    }
    for (band, [sum, weighted]) in sums.into_iter().enumerate() {
        moments.sums[band] += f64::from(sum);
        moments.weighted[band] += f64::from(weighted);
    }
}

/// Fills `row` with `from`, or with itself, less the shift. Returns its sum and its weighted sum.
#[inline(always)]
fn shift_and_sum<S: Simd>(
    simd: S,
    from: Option<&[f32]>,
    row: &mut [f32],
    shift: f32,
    weights: &[f32; SPAN],
) -> [f32; 2] {
    let lanes = S::f32s::LEN;
    // Two of each, so that no addition waits for the last.
    let mut sums = [[S::f32s::splat(simd, 0.0); 2]; 2];
    // The limit lets the compiler drop the bounds checks.
    for pair in 0..(row.len() / (2 * lanes)).min(SPAN / (2 * lanes)) {
        for (half, [sum, weighted]) in sums.iter_mut().enumerate() {
            let at = (2 * pair + half) * lanes;
            let centred = load(simd, from.unwrap_or(row), at) - shift;
            store::<S>(centred, row, at);
            *sum += centred;
            *weighted = centred.mul_add(load(simd, weights, at), *weighted);
        }
    }
    let [[a, b], [c, d]] = sums;
    [(a + c).reduce_sum(), (b + d).reduce_sum()]
}

/// Zeroes the pixels that are not finite in some band, and counts them.
#[inline(always)]
fn clear_unusable(tile: &mut Tile, bands: usize, width: usize) -> usize {
    // Zero for a usable pixel and NaN for another, as is any number times zero.
    let probe = &mut [0.0; SPAN][..width];
    for band in 0..bands {
        for (probe, value) in probe.iter_mut().zip(tile.row(band)) {
            *probe += value * 0.0;
        }
    }
    for band in 0..bands {
        for (value, &probe) in tile.row_mut(band).iter_mut().zip(&*probe) {
            *value = if probe == 0.0 { *value } else { 0.0 };
        }
    }
    probe.iter().filter(|probe| probe.is_nan()).count()
}

#[simd]
fn add_products<S: Simd>(
    simd: S,
    tile: &Tile,
    width: usize,
    products: &mut [f64],
    next: Prefetcher,
) {
    // Four bands by four need AVX-512's 32 registers.
    if S::f32s::LEN == LANES {
        add_products_by::<S, 4>(simd, tile, width, products, next);
    } else {
        add_products_by::<S, 2>(simd, tile, width, products, next);
    }
}

/// Sums blocks of `SIDE` bands by `N` along the pixels, in registers, while `next` is fetched.
#[inline(always)]
fn add_products_by<S: Simd, const N: usize>(
    simd: S,
    tile: &Tile,
    width: usize,
    products: &mut [f64],
    mut next: Prefetcher,
) {
    let (lanes, bands) = (S::f32s::LEN, tile.height());
    // The limit lets the compiler drop the bounds checks.
    let vectors = width.div_ceil(lanes).min(SPAN / lanes);
    // Two blocks share their columns, which halves what is fetched from the level 2 cache.
    for pair in (0..bands).step_by(2 * SIDE) {
        let end = bands.min(pair + 2 * SIDE);
        for left in (0..end).step_by(N) {
            let columns = tile.neighbours::<N, SPAN>(left);
            for top in (pair..end).step_by(SIDE).filter(|top| left < top + SIDE) {
                let rows = tile.neighbours::<SIDE, SPAN>(top);
                let mut sums = [S::f32s::splat(simd, 0.0); LANES];
                for vector in 0..vectors {
                    for (i, row) in rows.into_iter().enumerate() {
                        let row = load(simd, row, vector * lanes);
                        for (j, column) in columns.into_iter().enumerate() {
                            let column = load(simd, column, vector * lanes);
                            sums[j * SIDE + i] = row.mul_add(column, sums[j * SIDE + i]);
                        }
                    }
                }
                let totals = totals::<S>(sums, SIDE * N);
                let products = &mut products[place(top, left)..][..SIDE * N];
                for (product, total) in products.iter_mut().zip(totals) {
                    *product += f64::from(total);
                }
                next.advance();
            }
        }
    }
}

/// The sum of the lanes of each of the first `count` vectors, by adding neighbouring lanes of two
/// vectors at once.
#[inline(always)]
fn totals<S: Simd>(mut vectors: [S::f32s; LANES], count: usize) -> [f32; LANES] {
    let lanes = S::f32s::LEN;
    for round in 1..lanes.ilog2() + 1 {
        for pair in 0..count >> round {
            let (even, odd) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
            vectors[pair] = even + odd;
        }
    }
    let mut totals = [0.0; LANES];
    for (i, &vector) in vectors[..count / lanes].iter().enumerate() {
        store::<S>(vector, &mut totals, i * lanes);
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::levels;
    use crate::source::tests::floats;

    #[test]
    fn sums_leave_out_unusable_pixels() {
        let (pixels, bands) = (600, 7);
        let mut values: Vec<f32> = (0..pixels * bands).map(|i| (i * i % 13) as f32).collect();
        values[10] = f32::NAN;
        values[4000] = f32::INFINITY;
        let usable: Vec<&[f32]> = values
            .chunks(bands)
            .filter(|pixel| pixel.iter().all(|v| v.is_finite()))
            .collect();
        let source = floats(
            &values,
            [1, pixels, bands],
            [0, 7, 1],
            &[0, 1, 2, 3, 4, 5, 6],
        );
        for (name, level) in levels() {
            let found = moments(level, &source, &[2.0; 7], Some(&[-3.0; 600])).unwrap();
            assert_eq!(found.weighted[3], -3.0 * found.sums[3]);
            assert_eq!(found.count, 598);
            assert_eq!(
                found.sums[3],
                usable.iter().map(|p| f64::from(p[3] - 2.0)).sum::<f64>()
            );
            for (i, &product) in found.products().iter().enumerate() {
                let terms = usable
                    .iter()
                    .map(|p| (p[i / bands] - 2.0) * (p[i % bands] - 2.0));
                assert_eq!(product, terms.map(f64::from).sum::<f64>(), "{name}");
            }
        }
    }
}
