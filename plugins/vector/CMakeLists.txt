bary_add_plugin(vector vector.cpp constraint.cpp fisher.cpp line.cpp mixture.cpp quantiles.cpp robust.cpp summary.cpp)
