from config.settings.base import *
from config.settings.runtime import *
from config.settings.pages import *
from config.settings.accounts import *
from config.settings.jobs import *
