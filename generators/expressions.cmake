tilefuzz_library(expressions
  SOURCES arg_features.cc data_features.cc expression.cc expression_parser.cc expression_tokens.cc
          expression_types.cc features.cc tensor_features.cc window_features.cc
  PUBLIC tilefuzz::op_specs)

tilefuzz_test(expressions SOURCES expression_test.cc LINK tilefuzz::expressions)
