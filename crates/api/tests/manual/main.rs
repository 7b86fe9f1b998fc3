//! The example of the manual's page on Rust.

mod example {
    include!("example.rs");

    #[test]
    fn it_is_on_the_page_and_runs() {
        std::env::set_current_dir("../..").unwrap();
        assert!(
            std::fs::read_to_string("docs/reference/rust.md").unwrap().contains(include_str!("example.rs"))
        );
        main().unwrap();
    }
}
