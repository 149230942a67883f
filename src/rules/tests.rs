//! Tests of the matcher, the guards and the loader.
