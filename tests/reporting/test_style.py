from noisefit.reporting.style import house_style, legend_below, panels


def test_a_legend_of_long_names_stays_inside_its_figure():
    with house_style():
        figure, axes = panels()
        for model in range(8):
            axes[0, 0].plot([], [], label=f"A model with a rather long name, {model}")
        legend_below(figure)
        figure.draw_without_rendering()
    (legend,) = figure.legends
    assert len(legend.get_texts()) == 8
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.x1
