//! The learners of the `tuned` portfolio, among which experience chooses.
//!
//! The cheap ones are those that added most to blends on known tables, of 250 drawn from the algorithms' search spaces.
//! The others each win by much on some tables and add nothing on most.

use std::sync::LazyLock;

use super::Learner;

const FOR_CLASSES: [&str; 17] = [
    "boosting:leaves=8:min_leaf=1:bins=32:columns=1:l2=0.45:noise=0.7:pace=2.5",
    "boosting:shape=leafwise:leaves=16:bins=255:rows=1:l2=0.5:pace=2.9",
    "boosting:shape=leafwise:leaves=8:min_leaf=1:bins=32:rows=1:columns=1:l2=2:noise=0.7:pace=1.4",
    "boosting:cuts=random:leaves=2:min_leaf=20:bins=32:rows=1:columns=0.3:l2=0.047:noise=0.7:pace=2.1",
    "boosting:cuts=random:leaves=16:min_leaf=20:bins=64:l2=0.077:pace=0.86",
    "boosting:leaves=4:bins=32:columns=0.15:l2=0.036:noise=0.7:pace=3.2",
    "lda:encoding=rich",
    "logistic_regression:c=24:encoding=robust",
    "logistic_regression:c=0.1:encoding=rich",
    "rbf_svm:c=15:gamma=1.6:encoding=robust",
    "rbf_svm:c=1.2:gamma=1.8:encoding=robust",
    "splines",
    "extra_trees:trees=30:features=0.12:encoding=rich",
    "extra_trees:trees=60:min_leaf=2:features=0.6:encoding=rich",
    "real_mlp:units=32:layers=1:rate=0.24:smoothing=0:encoding=rich",
    "real_mlp:units=32:layers=3:epochs=35:rate=0.057:smoothing=0.03:encoding=rich",
    "near_centres",
];

const FOR_REGRESSION: [&str; 16] = [
    "boosting:leaves=8:min_leaf=1:bins=128:rows=1:columns=1:l2=4.1:noise=0.7:pace=1.5",
    "boosting:shape=leafwise:leaves=4:min_leaf=1:bins=64:rows=0.5:columns=0.15:l2=0.25:noise=0.7:pace=3.1:target=log",
    "boosting:shape=leafwise:leaves=16:bins=64:rows=1:l2=0.81:noise=0:pace=1.7:target=log",
    "boosting:leaves=16:bins=255:rows=1:l2=3.9:noise=3:pace=4",
    "boosting:cuts=random:leaves=64:bins=128:rows=1:columns=1:l2=1.1:noise=0:pace=0.87:target=root",
    "ridge:target=root",
    "splines:knots=3:c=10:target=root",
    "splines:knots=10:c=4.7:encoding=rich",
    "kernel_ridge:penalty=0.014:target=root",
    "kernel_ridge:penalty=0.0035:gamma=1.5:rounds=3",
    "extra_trees:trees=30:min_leaf=2:features=0.83:encoding=rich",
    "extra_trees:trees=60:features=0.6:encoding=robust:target=log",
    "real_mlp:layers=1:epochs=16:rate=0.051:encoding=rich",
    "real_mlp:units=32:epochs=57:rate=0.075:target=log",
    "real_mlp:epochs=47:rate=0.099:encoding=rich",
    "near_centres",
];

const FOR_BOTH: [&str; 12] = [
    "boosting",
    "boosting:shape=leafwise:leaves=64:min_leaf=3:columns=0.5:noise=0:pace=1.4",
    "boosting:shape=leafwise:leaves=200:min_leaf=3:columns=0.5:noise=0:pace=0.5",
    "boosting:leaves=16:pace=1.6:inputs=generated",
    "boosting:pace=0.6:inputs=generated",
    "boosting:shape=leafwise:leaves=128:min_leaf=3:columns=0.3:noise=0:pace=0.6:inputs=generated",
    "boosting:shape=leafwise:cuts=random:leaves=7:columns=0.5:noise=0:inputs=generated",
    "periodic_mlp:units=48:rate=0.02:dropout=0.03:patience=24",
    "periodic_mlp:units=64:rate=0.003:frequency=0.05:dropout=0.2:decay=0.2",
    "periodic_mlp:units=64:rate=0.012:frequency=2:dropout=0.15:decay=0.2",
    "periodic_mlp:units=128",
    "periodic_mlp:units=96:rate=0.02:frequency=0.1:dropout=0:decay=0.2",
];

/// For each kind of task.
pub(super) static TUNED: LazyLock<[Vec<Learner>; 2]> = LazyLock::new(|| {
    [&FOR_CLASSES[..], &FOR_REGRESSION].map(|own| {
        own.iter().chain(&FOR_BOTH).map(|id| *Learner::named(id).expect("each is a learner")).collect()
    })
});
