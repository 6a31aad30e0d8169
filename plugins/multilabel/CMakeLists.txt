bary_add_plugin(multilabel multilabel.cpp notation.cpp lists.cpp search.cpp jaccard.cpp)
