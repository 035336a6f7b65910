tilefuzz_library(triage USES properties)
tilefuzz_library(triage/shrink USES triage generators/shrink)
tilefuzz_library(triage/explain USES triage/shrink generators/steering)
tilefuzz_library(triage/group USES triage/shrink corpus)
