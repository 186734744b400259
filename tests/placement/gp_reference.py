"""Prints the figures from scikit-learn and scipy that learned_test.cpp expects. It needs python3-sklearn."""
import numpy as np
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

STEPS = np.arange(24)
X = np.column_stack([STEPS * 7 % 24 / 4, STEPS * 5 % 11 * 10.0, STEPS % 3])
Y = np.sin(X[:, 0]) + X[:, 1] / 100 + 0.3 * X[:, 2] + 0.1 * np.cos(STEPS * STEPS)
QUERIES = np.array([[0.1, 15, 0], [4.6, 5, 0], [9, 200, 2]])


def one_hot(x):
    """Different categories end up 1 apart."""
    return np.column_stack([x[:, :2], np.eye(3)[x[:, 2].astype(int)] / np.sqrt(2)])


fixed = GaussianProcessRegressor(ConstantKernel(1.5) * Matern([2, 80, 3, 3, 3], nu=2.5), alpha=0.01, optimizer=None)
mean, deviation = fixed.fit(one_hot(X), Y).predict(one_hot(QUERIES), return_std=True)
improvement = [norm(m, d).expect(lambda y: Y.min() - y, ub=Y.min(), epsabs=0) for m, d in zip(mean, deviation)]
print("mean, deviation, expected improvement:", np.column_stack([mean, deviation, improvement]).tolist())
print("log marginal likelihood:", fixed.log_marginal_likelihood_value_)

free = ConstantKernel(1) * Matern([1, 50, 1], (0.01, 1e4), nu=2.5) + WhiteKernel(0.1)
tuned = GaussianProcessRegressor(free, alpha=0, n_restarts_optimizer=20, random_state=1).fit(X, Y)
print("tuned, all inputs numeric:", tuned.log_marginal_likelihood_value_, tuned.kernel_)
