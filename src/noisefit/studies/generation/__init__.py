"""The study of score-based generation under Hurst schedules."""
