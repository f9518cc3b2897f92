from haystack import indexes

from tests.integrations.cookbook.models import Note, Recipe


class RecipeIndex(indexes.SearchIndex, indexes.Indexable):
    text = indexes.CharField(document=True, model_attr="text")
    category = indexes.CharField(model_attr="category", faceted=True)
    number = indexes.IntegerField(model_attr="pk")
    added = indexes.DateTimeField(model_attr="added")
    start = indexes.EdgeNgramField(model_attr="text")

    def get_model(self):
        return Recipe


class NoteIndex(indexes.SearchIndex, indexes.Indexable):
    text = indexes.CharField(document=True, model_attr="text")

    def get_model(self):
        return Note
