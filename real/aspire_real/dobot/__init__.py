"""The DOBOT X-Trainer: Nova 2 followers, Feetech grippers and Dynamixel leaders."""
