//! Weights that fall as a power of the distance (Shepard, 1968).

/// Turns a row's products with some points into weights: (least / (1 + d²)) to the power 4, where d² is its squared
/// distance to a point, and `least` the least 1 + d². `nearness` gets each 1 / (1 + d²).
///
/// `own` and `lengths` are the squared lengths of the row and of the points.
pub(crate) fn inverse_weights(products: &mut [f64], nearness: &mut [f64], own: f64, lengths: &[f64]) {
    with_simd!(_ => {
        for ((near, product), length) in nearness.iter_mut().zip(&*products).zip(lengths) {
            let square = own + length - 2.0 * product;
            *near = 1.0 / (1.0 + if square > 0.0 { square } else { 0.0 });
        }
        let (chunks, rest) = nearness.as_chunks::<8>();
        let mut lanes = [f64::MIN_POSITIVE; 8];
        for chunk in chunks {
            lanes = std::array::from_fn(|lane| if chunk[lane] > lanes[lane] { chunk[lane] } else { lanes[lane] });
        }
        let least = 1.0 / lanes.iter().chain(rest).fold(0.0, |top, &near| near.max(top));
        for (weight, near) in products.iter_mut().zip(&*nearness) {
            let square = (near * least) * (near * least);
            *weight = square * square;
        }
    });
}
