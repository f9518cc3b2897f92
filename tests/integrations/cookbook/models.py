from django.db import models


class Recipe(models.Model):
    text = models.TextField()
    category = models.TextField()
    added = models.DateTimeField()


class Note(models.Model):
    text = models.TextField()
