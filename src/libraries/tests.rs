use super::catalogue::{Vocabulary, alternatives};
use super::{Spelling, python, typescript};

fn strays<Words: Vocabulary>() -> Vec<&'static str> {
    Words::built_in().iter().flat_map(|file| file.strays()).collect()
}

#[test]
fn each_built_in_file_is_valid_and_describes_only_its_packages() {
    assert_eq!([strays::<python::Words>(), strays::<typescript::Words>()].concat(), [""; 0]);
}

#[test]
fn a_key_stands_for_each_of_its_alternatives() {
    assert_eq!(alternatives("a.{B, C}.{get,put}"), ["a.B.get", "a.B.put", "a.C.get", "a.C.put"]);
}

#[test]
fn names_are_spelled_as_the_outside_knows_them() {
    assert_eq!(Spelling::Snake.of("HTTPOrderLine"), "http_order_line");
    assert_eq!(Spelling::LowerDashes.of("Add_User"), "add-user");
}
