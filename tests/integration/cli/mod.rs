//! The subcommands and their flags.

mod adoption;
mod command_line;
mod demo;
mod destinations;
