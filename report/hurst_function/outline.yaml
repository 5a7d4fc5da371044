title: A Hurst exponent that varies in time
part: tong
place: 20
captions:
  hurst_function_examples: >-
    Estimated against true Hurst functions, on the first repeat of each case. Rows are Tong et al.'s
    two functions, and columns add paths. Look for the band to narrow around the dashed truth. The
    ratio estimate is cut off where it leaves the frame.
  hurst_function_error: >-
    The error of each estimate of the Hurst function against the number of paths, over both
    functions. Bars are 95% bootstrap intervals. A curve that flattens is held up by bias, which
    more paths do not remove.
