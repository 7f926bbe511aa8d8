//! Every threshold that decides what runs and which result is given, each with its reason.

/// A Bayes factor of 20, in nats. A random graph passes it at most one time in 20, and far less
/// often by a lower bound.
pub(crate) const CONVINCING: f64 = 3.0;

/// Up to this many edges even two cliques joined by an edge arise by chance now and then, so no test
/// can be trusted to find what is there. A detached piece of no more edges is not searched either.
pub(crate) const TOO_SMALL: usize = 50;

/// Such a piece is a fragment if the graph has at least this many times its nodes.
pub(crate) const FRAGMENT_RATIO: usize = 10;

/// The share of the paths of two edges that lie on a triangle or a square: beyond chance, and in all.
/// Below both, the Bethe Hessian sees all that can be seen, and local moves find no hold.
pub(crate) const LOOPY: (f64, f64) = (0.02, 0.25);

/// Local moves that save this many nats an edge have not missed what a spectrum would show.
pub(crate) const DECISIVE: f64 = 0.2;

/// The most modes that are sought in memory, and there again if nothing else has worked.
pub(crate) const MOST_MODES: [usize; 2] = [63, 255];

/// The most modes, or diffused classes, that fit in a streamed graph's 450 bytes a node.
pub(crate) const MOST_STREAMED_MODES: usize = 31;

/// A mode within this many margins of the bulk may be noise, so the count is tried without it too.
pub(crate) const DOUBTFUL_MARGINS: f64 = 3.0;

/// The spectrum of the weights has no mode of the degrees to hold its edge back, so its margin is
/// wider: this many times n^-⅔. `cargo xtask accuracy --only weighted-noise` counts what still passes.
pub(crate) const WEIGHT_MARGIN: f64 = 1.2;

/// A mode that covers less than this share of a fair group stands for a small one, which rounding
/// may miss and local moves will not.
pub(crate) const NARROW: f64 = 0.25;

/// A mode is not structure if the nodes' degrees and sides account for this share of it, or their
/// flows for this share of the rest. Noise is half of a faint mode, so the flows cannot show more.
pub(crate) const EXPLAINED: (f64, f64) = (0.5, 0.25);

/// Where moves leave less doubt than this per node, belief propagation has nothing to add.
pub(crate) const SETTLED_DOUBT: f32 = 0.0005;

/// Edges between communities must bunch this much more than chance for a coarser level to be sought.
pub(crate) const LEAST_BUNCHING: f64 = 1.2;

/// The resolution of the coarse level. At 1, modularity still parts regions that are about as close
/// as chance has them, and where it parts them changes with the seed.
pub(crate) const COARSE_RESOLUTION: f64 = 2.0 / 3.0;

/// Work on this many edges' ends takes no time that anyone notices. A second search takes a part of
/// the graph that is no larger, and the coarse level is the consensus of one more run each time that
/// the graph halves below 32 times this, which makes it depend less on the seed.
pub(crate) const SPARE_WORK: usize = 1 << 16;

/// A coarser level or a refined partition is preferred only while it keeps this share of the
/// modularity or the evidence.
pub(crate) const KEPT: f64 = 0.9;

/// With a given count and weights that tell, a partition needs this share of the greatest modularity
/// that was found.
pub(crate) const MODULAR: f64 = 0.5;

/// Fine groups are patches of something continuous if the coarse level leaves less than this share of
/// the nodes with their group.
pub(crate) const NESTED: f64 = 0.93;

/// Otherwise they are units if a second search finds them again, to this adjusted Rand index. On real
/// graphs patches come out near 0.7, and groups that people name near 0.9.
pub(crate) const REPRODUCED: f64 = 0.8;

/// In a few communities, taken alone, even patches are found again to about 0.85. Units reach this.
pub(crate) const CLEARLY_REPRODUCED: f64 = 0.95;

/// Labels cost about as much as the edges of a tree can save, so the evidence comes from cycles. With
/// fewer than this many, and one more for every so many nodes, rewiring is the better test.
pub(crate) const FEW_CYCLES: (usize, usize) = (1_000, 10);

/// The most rewirings. Beating them all by chance happens less than once in a hundred times.
pub(crate) const MOST_REWIRINGS: u64 = 100;

/// After t rewirings, modularity is significant if it is a + b/t of their deviations above their mean.
/// The second term allows for the error of a deviation from few draws.
pub(crate) const SIGNIFICANT: (f64, f64) = (3.0, 60.0);

/// Known classes are blocks of the graph if the model, without them, misplaces at most this many times
/// the known nodes that it expects to, and this many standard deviations.
pub(crate) const MISTAKES: (f32, f32) = (1.2, 2.0);

/// The least that a partition by the spectrum can be trusted on a node.
pub(crate) const BARELY_INFORMED: f32 = 0.55;

/// An earlier result is kept unless it falls short of a fresh one by more than this share.
pub(crate) const START_TOLERANCE: f64 = 0.02;

/// A level is given only if it changes the community of this share of the nodes.
pub(crate) const NOTICEABLE: f64 = 0.1;

/// Few communities that only a deeper search shows are this small, so under such a limit on size they
/// would be divided all the same, and are not sought.
pub(crate) const TIGHT_LIMIT: usize = 16;

/// With spare work, a community that is too large is divided again up to this many times.
pub(crate) const MOST_DIVISIONS: usize = 24;

/// A division under a limit on size is arbitrary, so an earlier one is kept while it has this share of
/// the modularity of a fresh one.
pub(crate) const EARLIER_PARTS: f64 = 0.75;

/// A split or a merger changes an earlier result if it adds this share to the modularity of the
/// communities in it. Smaller gains come and go with the seed.
pub(crate) const EVENT_GAIN: f64 = 0.05;

/// An update searches one part in this many afresh. That saves nothing unless the part is about as
/// much as spare work.
pub(crate) const SAMPLED: usize = 16;

/// An update stands in for a fresh search only if this share of the nodes stay together.
pub(crate) const STAYING: f64 = 0.9;

/// The nodes² × degree up to which the search for regular sides takes about a second.
pub(crate) const QUICK_REGULAR: f64 = 1e9;

/// Up to this dispersion of the degrees, the convex method's model describes the graph.
pub(crate) const CONVEX_DISPERSION: f64 = 1.6;

/// The most rounds of the majority rule, which ends in a fixed point or a 2-cycle much sooner.
pub(crate) const MAJORITY_ROUNDS: usize = 100;

/// Communities that explain less than this share of what roles do are a side effect of the roles,
/// and roles that keep more when nodes of the same degrees trade places are one of the degrees.
pub(crate) const NEGLIGIBLE: f64 = 0.5;

/// A pair of modes of the direction shows three groups in a cycle. Up to this many more are tried.
pub(crate) const HIDDEN_STAGES: usize = 3;

/// A graph with this share of all pairs is a table, such as one of similarities. With signs, so is one
/// with the second share.
pub(crate) const COMPLETE: (f64, f64) = (0.9, 0.3);

/// Below this skew a table's weights are as good as independent. It is that of 100 observations for
/// each series.
pub(crate) const LEAST_SKEW: f64 = 0.1;

/// Groups of a signed graph with less than this share of the rate between them inside are roles.
pub(crate) const SPARSE_INSIDE: f64 = 0.5;
