bary_add_plugin(dependency
  dependency.cpp climb.cpp edmonds.cpp eisner.cpp heads.cpp scores.cpp sentence.cpp treebank.cpp)
