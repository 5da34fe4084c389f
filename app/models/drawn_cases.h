#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "app/models/model.h"

namespace shoal {

// Models of bits named x1, x2 and so on, whose snapshots are drawn independently of each other.

// Section 3.3.1 of Fiorucci's thesis. x1 leads. The rest of its group follow it, or with probability `noise`
// toss a coin. Each outsider copies a random member with probability `copy`, or else tosses a coin.
std::unique_ptr<Model> make_leader_followers(std::size_t group, std::size_t outsiders, double noise,
                                             double copy, std::uint64_t seed);

// Section 4.1.1 of the iterative sieve's paper: two XOR cliques at their fixed points, then coins. With
// probability `dependence`, the second clique is a copy of the first.
std::unique_ptr<Model> make_two_cliques(double dependence, std::size_t coins, std::uint64_t seed);

// Section 4.1.2: three cliques, then coins. With probability `dependence`, each node of a clique is the XOR
// of two nodes, drawn anew, of the clique before.
std::unique_ptr<Model> make_clique_chain(double dependence, std::size_t coins, std::uint64_t seed);

}  // namespace shoal
