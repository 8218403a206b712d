instruction: Look at the calibration board
board: true
