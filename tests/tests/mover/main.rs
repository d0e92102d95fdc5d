//! The mover's rules, against values that follow from their formulas.

mod fuzz;
mod hull;
mod ladders;
mod motion;
mod platforms;
mod seams;
mod slopes;
mod steps;
mod sweeps;
mod view;
