tilefuzz_library(triage USES properties generators/shrink)
tilefuzz_library(triage/shrink USES triage)
tilefuzz_library(triage/explain USES triage/shrink generators/steering)
tilefuzz_library(triage/group USES triage/shrink corpus)

tilefuzz_embed(network_calls.inc ${PROJECT_SOURCE_DIR}/corpus/network_calls.jsonl)

tilefuzz_test(triage SOURCES budgets_test.cc explain/explain_test.cc
              USES triage triage/explain properties/testing)
