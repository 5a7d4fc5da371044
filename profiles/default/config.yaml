cores: all
# The default starts a solver's process whenever a job ends.
scheduler: greedy
# Each rule's params hold a hash of its code, so a script's time stamp need not count.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
