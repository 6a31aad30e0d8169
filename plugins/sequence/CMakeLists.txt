bary_add_plugin(sequence sequence.cpp chain.cpp marginals.cpp tags.cpp strays.cpp tokens.cpp bonus.cpp)
