//! The choice of generator, and its scalar draws.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nd4rs_core::{Algorithm, Generator};

use crate::boundary::natives;

static USES_PHILOX: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn generator(root: i64, node: i64) -> Generator {
    let algorithm = if USES_PHILOX.load(Relaxed) { Algorithm::Philox } else { Algorithm::Nd4j };
    Generator { root: root as u64, node: node as u64, algorithm }
}

natives! {
    /// Chooses between Philox and nd4j-native's generator, for every state.
    fn setUsesPhilox(_, philox: bool) -> () {
        USES_PHILOX.store(philox, Relaxed);
        Ok(())
    }

    /// Returns whether states feed Philox, and not nd4j-native's generator.
    fn usesPhilox(_) -> bool {
        Ok(USES_PHILOX.load(Relaxed))
    }

    /// Returns a state's int, which is not negative.
    fn randomInt(_, root: i64, node: i64) -> i32 {
        Ok(generator(root, node).int())
    }

    /// Returns a state's long, which is not negative.
    fn randomLong(_, root: i64, node: i64) -> i64 {
        Ok(generator(root, node).long())
    }

    /// Returns a state's float in [0, 1).
    fn randomFloat(_, root: i64, node: i64) -> f32 {
        Ok(generator(root, node).float())
    }

    /// Returns a state's double in [0, 1).
    fn randomDouble(_, root: i64, node: i64) -> f64 {
        Ok(generator(root, node).double())
    }

    /// Returns the node word after one scalar draw.
    fn randomStep(_, node: i64) -> i64 {
        Ok(generator(0, node).stepped().node as i64)
    }
}
