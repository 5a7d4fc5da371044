# This study has no sizes: it takes every series as it is.
type: object
additionalProperties: false
properties: {}
