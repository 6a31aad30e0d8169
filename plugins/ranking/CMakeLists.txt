bary_add_plugin(ranking ranking.cpp options.cpp
                orders.cpp notation.cpp distances.cpp feedback_arcs.cpp
                queries.cpp ratings.cpp purchases.cpp biases.cpp measures.cpp search.cpp)
