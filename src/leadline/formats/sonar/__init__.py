"""What the readers of raw sonar files share: finding records, navigation, and placing beams on the map."""
