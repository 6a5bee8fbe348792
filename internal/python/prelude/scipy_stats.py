"""The names of scipy.stats that a model can use."""

from hypotheses import (
    chi2_contingency, chisquare, f_oneway, kruskal, linregress, mannwhitneyu, pearsonr, ranksums, spearmanr,
    ttest_1samp, ttest_ind, ttest_rel,
)
from laws_bounded import beta, triang, truncnorm, uniform
from laws_discrete import bernoulli, binom, geom, nbinom, poisson
from laws_hazard import expon, genextreme, genpareto, gumbel_r, pareto, weibull_min
from laws_normal import chi2, f, gamma, lognorm, norm, t
from laws_symmetric import cauchy, laplace, logistic
from summaries import iqr, kurtosis, rankdata, sem, skew, trim_mean, zscore
