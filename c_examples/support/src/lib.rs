//! OBJ in, PNG out, for the examples.
