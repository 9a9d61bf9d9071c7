import generate_protocol


def test_the_header_and_the_page_follow_the_table():
    assert generate_protocol.HEADER.read_text() == generate_protocol.header()
    assert generate_protocol.PAGE.read_text() == generate_protocol.page()
