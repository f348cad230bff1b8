"""What was said or noted while a drawing was made, and how it lines up with the ink."""
