from noisefit.pipeline.placement import Placement


# The submit host's pdflatex decides whether there is a PDF, and the nodes may have none.
localrules:
    compile_report,


Placement(workflow, config).apply()
