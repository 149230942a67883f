fn main() -> std::process::ExitCode {
    hakorune::main()
}
