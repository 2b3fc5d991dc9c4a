//! COVPROC band selection (Algorithm 2 of the Varroa paper) from X'X and X'y alone.
//!
//! With scores t = Xw, every quantity of the algorithm is a form in those two: y't = w'X'y and
//! t't = w'X'Xw. Deflating X by t takes only X't off them, so the pixels are never read again.

use crate::error::{Result, require};

/// What is left of a sum of squares below this share of it is rounding error.
const EXHAUSTED: f64 = 1e-12;

/// The figure whose maximum ends a round.
#[derive(Clone, Copy)]
pub enum Criterion {
    /// (y't)² / t't: the sum of squares of y that the scores explain.
    Explained,
    /// |y't| / t't, as the paper prints it.
    Printed,
}

/// The bands that one round keeps, strongest first, and the criterion after each band tried.
pub struct Round {
    pub bands: Vec<usize>,
    pub curve: Vec<f64>,
    /// The least t't of any scores tried, as a share of that of uncorrelated bands. Rounding in
    /// X'X counts for more by its inverse.
    pub least_variance: f64,
}

/// Runs up to `rounds` rounds; fewer if X has nothing more to say about y.
///
/// `xx` is the row-major X'X and `xy` is X'y, both of centred data.
pub fn covproc(xx: &[f64], xy: &[f64], rounds: usize, criterion: Criterion) -> Result<Vec<Round>> {
    require(xx.len() == xy.len().pow(2), "X'X is bands by bands")?;
    let mut xy = xy.to_vec();
    let floor = EXHAUSTED * xy.iter().map(|w| w * w).sum::<f64>();
    let (mut done, mut removed) = (Vec::new(), Vec::new());
    while done.len() < rounds && xy.iter().map(|w| w * w).sum::<f64>() > floor {
        let Some((round, scores)) = grow(xx, &xy, &removed, criterion) else {
            break;
        };
        // Steps 14 and 15: X becomes X - tp', with the loadings p = X't / t't.
        add_scaled(&mut xy, -scores.yt / scores.tt, &scores.xt);
        removed.push(scores);
        done.push(round);
    }
    Ok(done)
}

/// The products of the scores t with X, with y and with themselves.
#[derive(Clone)]
struct Scores {
    xt: Vec<f64>,
    yt: f64,
    tt: f64,
}

/// Steps 2 to 12: adds the bands to t by falling |X'y|, and keeps them up to the best criterion.
///
/// `xy` is deflated and `xx` is not. So t is the undeflated Xw, less a share of each `removed`.
fn grow(
    xx: &[f64],
    xy: &[f64],
    removed: &[Scores],
    criterion: Criterion,
) -> Option<(Round, Scores)> {
    let count = xy.len();
    let mut bands: Vec<usize> = (0..count).collect();
    bands.sort_by(|&a, &b| xy[b].abs().total_cmp(&xy[a].abs()));

    let mut scores = Scores {
        xt: vec![0.0; count],
        yt: 0.0,
        tt: 0.0,
    };
    let mut shares = vec![0.0; removed.len()];
    let (mut best, mut peak, mut kept) = (None, 0.0, 0);
    let (mut uncorrelated, mut least_variance) = (0.0, f64::INFINITY);
    let mut curve = Vec::with_capacity(count);
    for &band in &bands {
        let (weight, row) = (xy[band], &xx[band * count..][..count]);
        let (mut with_scores, mut with_itself) = (scores.xt[band], row[band]);
        for (share, earlier) in shares.iter_mut().zip(removed) {
            let loading = earlier.xt[band] / earlier.tt;
            with_scores -= *share * earlier.xt[band];
            with_itself -= loading * earlier.xt[band];
            *share += weight * loading;
        }
        scores.yt += weight * weight;
        scores.tt += weight * (2.0 * with_scores + weight * with_itself);
        add_scaled(&mut scores.xt, weight, row);
        uncorrelated += weight * weight * row[band];
        least_variance = least_variance.min(scores.tt / uncorrelated);
        let alpha = match criterion {
            _ if scores.tt <= 0.0 => 0.0,
            Criterion::Explained => scores.yt * scores.yt / scores.tt,
            Criterion::Printed => scores.yt / scores.tt,
        };
        curve.push(alpha);
        // A band that an earlier round used up must not enter on its rounding error.
        if alpha > peak * (1.0 + EXHAUSTED) {
            (best, peak, kept) = (Some((scores.clone(), shares.clone())), alpha, curve.len());
        }
    }
    let (mut scores, shares) = best?;
    for (share, earlier) in shares.into_iter().zip(removed) {
        add_scaled(&mut scores.xt, -share, &earlier.xt);
    }
    bands.truncate(kept);
    Some((
        Round {
            bands,
            curve,
            least_variance,
        },
        scores,
    ))
}

fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(xx: &[f64], xy: &[f64], criterion: Criterion) -> Vec<Vec<usize>> {
        let rounds = covproc(xx, xy, 5, criterion).unwrap();
        rounds.into_iter().map(|round| round.bands).collect()
    }

    #[test]
    fn independent_bands_share_one_round_that_explains_all_of_y() {
        let identity = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        let rounds = covproc(&identity, &[1.0, 0.0, -2.0], 5, Criterion::Explained).unwrap();
        assert_eq!(rounds.len(), 1);
        assert_eq!(rounds[0].bands, [2, 0]);
        assert_eq!(rounds[0].curve, [4.0, 5.0, 5.0]);
    }

    #[test]
    fn the_printed_criterion_keeps_correlated_bands_apart() {
        let (xx, xy) = ([1.0, 0.5, 0.5, 1.0], [1.0, 0.9]);
        assert_eq!(kept(&xx, &xy, Criterion::Printed), [[0], [1]]);
        assert_eq!(kept(&xx, &xy, Criterion::Explained)[0], [0, 1]);
    }

    #[test]
    fn a_constant_target_gives_no_round() {
        assert!(kept(&[1.0], &[0.0], Criterion::Explained).is_empty());
        assert!(kept(&[], &[], Criterion::Printed).is_empty());
    }
}
