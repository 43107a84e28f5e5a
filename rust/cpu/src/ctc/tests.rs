use std::collections::BTreeMap;

use super::*;

const CLASSES: usize = 3;

/// The plain chance of each label sequence, from every path.
fn by_enumeration(frames: Frames) -> BTreeMap<Vec<usize>, f64> {
    let mut chances = BTreeMap::new();
    for number in 0..CLASSES.pow(frames.rows().len() as u32) {
        let mut path: Vec<usize> =
            (0..frames.rows().len()).map(|t| number / CLASSES.pow(t as u32) % CLASSES).collect();
        let chance: f64 = frames.rows().zip(&path).map(|(row, &class)| row[class]).sum();
        path.dedup();
        path.retain(|&class| class != frames.blank);
        *chances.entry(path).or_default() += chance.exp();
    }
    chances
}

#[test]
fn losses_and_a_wide_beam_agree_with_enumeration() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in 0..6 {
        let chances: Vec<f64> = (0..len * CLASSES).map(|_| -3.0 * random.f64()).collect();
        let frames = Frames { chances: &chances, classes: CLASSES, blank: len % CLASSES };
        let expected = by_enumeration(frames);
        let guesses = best_guesses(frames, 1000, 1000).unwrap();
        assert_eq!(guesses.len(), expected.len());
        assert!(guesses.is_sorted_by(|a, b| a.chance >= b.chance));
        for guess in guesses {
            let chance = expected[&guess.labels].ln();
            assert!((guess.chance - chance).abs() < 1e-12, "{guess:?}");
            assert!((loss(frames, &guess.labels) + chance).abs() < 1e-12, "{guess:?}");
        }
    }
}

#[test]
fn labels_that_do_not_fit_cost_infinity_and_have_no_gradient() {
    let frames = Frames { chances: &[-1.0; 2 * CLASSES], classes: CLASSES, blank: 0 };
    assert_eq!(loss(frames, &[1, 1]), f64::INFINITY);
    assert_eq!(gradient(frames, &[1, 1]).unwrap(), [0.0; 2 * CLASSES]);
}
