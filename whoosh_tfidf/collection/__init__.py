"""Search with no knowledge of Whoosh: the public class over a back end."""
